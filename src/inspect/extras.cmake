flockwire_list_folder(flockwire_inspect protocols ${folder}/protocols)
flockwire_list_folder(flockwire_inspect sources ${folder}/sources)
