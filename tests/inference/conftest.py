from tests.models.conftest import saved as saved
