from kinegrade.cli import main

main()
