SELECT assert_true(sum(length(parent.note)) = 64 * {rows})
FROM facts AS child JOIN facts AS parent ON child.key = parent.id;
