import pytest

from pqoffline.errors import MissingTool
from pqoffline.tls import provider


@pytest.fixture
def tools():
    try:
        provider.module_path()
        provider.pyopenssl_version()
    except MissingTool as error:
        pytest.skip(str(error))
