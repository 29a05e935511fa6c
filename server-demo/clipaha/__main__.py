from clipaha._cli.main import main

main(prog_name="clipaha")
