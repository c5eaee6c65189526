flockwire_list_folder(flockwire_hub services ${folder}/services)
