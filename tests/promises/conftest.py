"""A test that takes any of these fixtures runs once for each release."""

import pytest
from frozen_releases import RELEASES, Project


@pytest.fixture(autouse=True)
def variable_to_mask(monkeypatch):
    """The frozen settings name this variable under `redact.env`."""
    monkeypatch.setenv("SUPPORT_API_TOKEN", "simulated-value-7431")


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(scope="session")
def shared_projects(tmp_path_factory):
    return {release: Project(release, tmp_path_factory.mktemp("frozen")) for release in RELEASES}


@pytest.fixture
def project(shared_projects, release):
    """Shared by the tests that leave its runs and settings as they are."""
    return shared_projects[release]


@pytest.fixture
def own_project(release, tmp_path):
    return Project(release, tmp_path)


@pytest.fixture
def runs(project):
    """Every run as `load` returns it, by id."""
    return project.runs


@pytest.fixture
def reports(project):
    """Every run's report, by id."""
    return project.reports


@pytest.fixture
def site(project):
    return project.site
