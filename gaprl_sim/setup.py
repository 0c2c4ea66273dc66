from pathlib import Path

from setuptools import find_packages, setup

NAME = "gaprl_sim"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    package_data={NAME: ["assets/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [str(path) for path in Path("launch").glob("*.launch.yaml")]),
    ],
    entry_points={
        "console_scripts": ["simulator = gaprl_sim.node:main"],
        "gaprl.commands": [
            "demo = gaprl_sim.demo",
            "bench.detect = gaprl_sim.bench.detect",
            "bench.faults = gaprl_sim.bench.faults",
            "bench.grasp = gaprl_sim.bench.grasp",
            "bench.speed = gaprl_sim.bench.speed",
            "bench.sweep = gaprl_sim.bench.sweep",
            "bench.track = gaprl_sim.bench.track",
            "train.detector = gaprl_sim.train.detector",
            "train.policy = gaprl_sim.train.policy",
            "train.tracker = gaprl_sim.train.tracker",
        ],
    },
)
