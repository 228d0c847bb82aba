from eegleak.cli import main

raise SystemExit(main())
