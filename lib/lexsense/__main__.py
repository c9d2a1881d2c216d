from lexsense.cli import main

raise SystemExit(main())
