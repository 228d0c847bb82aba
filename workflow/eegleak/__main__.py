from eegleak.cli.main import main

raise SystemExit(main())
