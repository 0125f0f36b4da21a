from releaserecord.cli.main import main

main()
