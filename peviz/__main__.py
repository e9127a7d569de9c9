from peviz.cli import main

raise SystemExit(main())
