"""Only what is stale is rebuilt, and nothing is paid for twice."""

import shutil

import pytest


@pytest.fixture
def built(online, provider):
    online.ok("build")
    provider.take_counts()
    return online


def test_a_second_build_does_nothing(built, provider):
    assert built.ok("build").ran == []
    assert not provider.requests


def test_deleted_outputs_come_back_the_same_from_the_cache(built, provider):
    before = built.snapshot()
    shutil.rmtree("outputs")
    built.ok("build")
    assert built.snapshot() == before
    assert not provider.requests
