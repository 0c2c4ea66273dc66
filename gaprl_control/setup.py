from setuptools import find_packages, setup

NAME = "gaprl_control"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "controller = gaprl_control.node:main",
            "planner = gaprl_control.planner.node:main",
        ]
    },
)
