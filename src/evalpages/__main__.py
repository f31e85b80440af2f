from evalpages.cli.main import main

main(prog_name="evalpages")
