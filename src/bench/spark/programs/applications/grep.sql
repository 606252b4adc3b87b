INSERT OVERWRITE DIRECTORY '{output}' USING csv
SELECT regexp_extract(value, 'w1[0-9]*7 w[0-9]+3 ', 0) AS found, count(*) AS times
FROM lines GROUP BY found;
