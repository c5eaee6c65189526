foreach(name decode track record_replay usage)
  flockwire_script_test(cli.${name} ${name}_test.py)
endforeach()
