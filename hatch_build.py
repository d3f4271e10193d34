"""Put the three content folders inside `helpers` in a wheel. An editable install reads them in place."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ContentHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for folder in ("notebooks", "exercises", "solutions"):
                if Path(self.root, folder).is_dir():  # a student copy has no solutions
                    build_data["force_include"][folder] = f"helpers/_content/{folder}"
