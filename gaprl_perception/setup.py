from setuptools import find_packages, setup

NAME = "gaprl_perception"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    package_data={NAME: ["weights/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "camera = gaprl_perception.camera.node:main",
            "perception = gaprl_perception.node:main",
        ]
    },
)
