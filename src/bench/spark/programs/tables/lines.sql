-- Lines of 100 bytes and 12 words. A log-uniform rank has a probability of about 1 / rank.
INSERT OVERWRITE DIRECTORY '{table}' USING text
SELECT rpad(concat_ws(' w',
  concat('w', int(pow(200000, rand(100000)))), int(pow(200000, rand(200000))),
  int(pow(200000, rand(300000))), int(pow(200000, rand(400000))),
  int(pow(200000, rand(500000))), int(pow(200000, rand(600000))),
  int(pow(200000, rand(700000))), int(pow(200000, rand(800000))),
  int(pow(200000, rand(900000))), int(pow(200000, rand(1000000))),
  int(pow(200000, rand(1100000))), int(pow(200000, rand(1200000)))), 99, ' ')
FROM range(0, {rows}, 1, {files});
