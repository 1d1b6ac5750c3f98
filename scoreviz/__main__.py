from scoreviz.cli import main

raise SystemExit(main())
