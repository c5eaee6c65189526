flockwire_list_folder(flockwire_inspect protocols ${folder}/protocols)
