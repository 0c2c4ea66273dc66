from pathlib import Path

from setuptools import find_packages, setup

NAME = "gaprl_bringup"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    package_data={NAME: ["profiles/*.yaml", "replay/*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/profiles", [str(path) for path in Path(NAME).glob("profiles/*.yaml")]),
        (f"share/{NAME}/launch", [str(path) for path in Path("launch").iterdir()]),
        (f"share/{NAME}/config", [str(path) for path in Path("config").iterdir()]),
        # Scripts go to bin/, where the command belongs, and `ros2 launch` looks here.
        (f"lib/{NAME}", [str(path) for path in Path("nodes").iterdir()]),
    ],
    entry_points={"console_scripts": ["gaprl = gaprl_bringup.cli:main"]},
)
