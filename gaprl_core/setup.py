from setuptools import find_packages, setup

NAME = "gaprl_core"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    package_data={NAME: ["ros/*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml", f"{NAME}/ros/fastdds.xml"]),
    ],
)
