from casewise.cli import main

main()
