"""The look of the lessons' static figures."""

from helpers.content import PACKAGE


def use_course_style() -> None:
    import matplotlib.pyplot as plt

    plt.style.use(PACKAGE / "styles" / "figures.mplstyle")
