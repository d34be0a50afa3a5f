import pkgutil
import subprocess
import sys

import spinefairbench_generator as package


def test_every_public_name_resolves_and_no_submodule_can_hide_it():
    assert not set(package.__all__) & {module.name for module in pkgutil.iter_modules(package.__path__)}
    assert [getattr(package, name).__name__ for name in package.__all__] == package.__all__
    assert not hasattr(package, "absent")


def test_the_public_names_import_without_pytorch():
    code = "import sys; from spinefairbench_generator import *; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
