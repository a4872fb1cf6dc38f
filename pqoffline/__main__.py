"""Makes `python -m pqoffline` the same as the `pqoffline` command."""

import sys

from pqoffline.cli import main

sys.exit(main())
