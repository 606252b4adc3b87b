-- Rows of about 100 bytes. Four rows share a key on average, and every key is some row's id.
INSERT OVERWRITE DIRECTORY '{table}' USING parquet
SELECT id,
  pmod(xxhash64(id), {rows} div 4 + 1) AS key,
  pmod(xxhash64(id, 0), 1000000) / 1e6 AS amount,
  concat(lpad(hex(xxhash64(id, 1)), 16, '0'), lpad(hex(xxhash64(id, 2)), 16, '0'),
    lpad(hex(xxhash64(id, 3)), 16, '0'), lpad(hex(xxhash64(id, 4)), 16, '0')) AS note
FROM range(0, {rows}, 1, {files});
