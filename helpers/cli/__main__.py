from helpers.cli import main

main(prog_name="llm-course")
