from scoreviz.app.cli import main

raise SystemExit(main())
