from course.classroom.cli import main

raise SystemExit(main())
