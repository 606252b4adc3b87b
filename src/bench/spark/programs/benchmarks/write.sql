INSERT OVERWRITE DIRECTORY '{output}' USING parquet SELECT * FROM facts;
SELECT assert_true(count(*) = {rows}) FROM parquet.`{output}`;
