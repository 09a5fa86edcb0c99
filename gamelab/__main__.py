import sys

from gamelab.cli import main

sys.exit(main())
