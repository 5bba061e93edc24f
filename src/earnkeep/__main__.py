from earnkeep.cli import main

main()
