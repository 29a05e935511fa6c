from clipaha.cli import main

main(prog_name="clipaha")
