INSERT OVERWRITE DIRECTORY '{output}' USING json
SELECT key, sort_array(collect_list(id)) AS neighbours FROM facts GROUP BY key;
