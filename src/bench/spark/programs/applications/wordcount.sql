INSERT OVERWRITE DIRECTORY '{output}' USING csv
SELECT word, count(*) AS times FROM (SELECT explode(split(trim(value), ' ')) AS word FROM lines)
GROUP BY word;
