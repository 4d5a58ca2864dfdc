from talentloop.cli import main

main()
