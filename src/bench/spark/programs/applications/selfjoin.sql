INSERT OVERWRITE DIRECTORY '{output}' USING parquet
SELECT one.id AS first_id, other.id AS second_id, one.amount - other.amount AS gap
FROM facts AS one JOIN facts AS other ON one.key = other.key AND one.id < other.id;
