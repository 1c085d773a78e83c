import pytest

from tests.mock_models import Desk, mock_model


@pytest.fixture
def mock():
    with mock_model() as server:
        yield server


@pytest.fixture
def desk(tmp_path, mock):
    return Desk(tmp_path, mock)
