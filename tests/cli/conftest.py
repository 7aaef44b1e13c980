from tests.config.conftest import write as write
from tests.plugins.conftest import plugin as plugin
