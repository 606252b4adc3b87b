INSERT OVERWRITE DIRECTORY '{output}' USING parquet
SELECT word, document, rank() OVER (PARTITION BY word ORDER BY times DESC) AS place
FROM (
  SELECT split(value, ' ')[0] AS word, split(value, ' ')[1] AS document, count(*) AS times
  FROM lines GROUP BY word, document);
