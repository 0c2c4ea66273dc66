import fcntl

from gaprl_sim.ros.isolation import isolated_environment, remove_abandoned


def test_every_run_has_a_domain_of_its_own_and_no_way_out(monkeypatch):
    with isolated_environment() as free:
        monkeypatch.setenv("ROS_DOMAIN_ID", free["ROS_DOMAIN_ID"])
    monkeypatch.setenv("ROS_STATIC_PEERS", "localhost")
    with isolated_environment() as first, isolated_environment() as second:
        assert len({run["ROS_DOMAIN_ID"] for run in (free, first, second)}) == 3
        assert "ROS_STATIC_PEERS" not in first


def test_only_shared_memory_with_no_living_owner_is_removed(tmp_path):
    dead = ["port1", "port1_el", "sem.port1_mutex", "port2", "sem.port2_mutex"]
    alive = ["port3", "port3_el", "sem.port3_mutex", "port4", "port4_sl"]
    for name in dead + alive:
        (tmp_path / name).touch()
    with (tmp_path / "port3_el").open() as exclusive, (tmp_path / "port4_sl").open() as shared:
        fcntl.flock(exclusive, fcntl.LOCK_EX)
        fcntl.flock(shared, fcntl.LOCK_SH)
        remove_abandoned(list(tmp_path.glob("port*")))
    assert {path.name for path in tmp_path.iterdir()} == set(alive)
