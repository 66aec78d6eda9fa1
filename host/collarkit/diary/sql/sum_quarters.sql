-- Sums one pet's quarters afresh. A minute that lies in two is shared between them, and its events
-- go to the first.
DELETE FROM quarters WHERE pet = :pet AND quarter BETWEEN :first AND :last;
WITH near AS (
  SELECT id, model, not_worn, start_utc_s AS from_s, start_utc_s + length_s AS to_s, later,
    CAST(start_utc_s / 900 AS INTEGER) + later AS quarter
  FROM minutes CROSS JOIN (SELECT 0 AS later UNION ALL SELECT 1)
  WHERE pet = :pet AND start_utc_s >= 900 * (:first - 1) AND start_utc_s < 900 * (:last + 1)
), parts AS (
  SELECT id, model, not_worn, quarter, later,
    (min(to_s, 900 * (quarter + 1)) - max(from_s, 900 * quarter)) / 60.0 AS share
  FROM near WHERE quarter BETWEEN :first AND :last AND share > 0 AND NOT EXISTS (
    SELECT 1 FROM left_out WHERE pet = :pet AND from_s >= from_utc_s AND from_s < to_utc_s
  )
)
INSERT INTO quarters
SELECT :pet, quarter, model, 0, CASE WHEN not_worn THEN 'off' ELSE label END, sum(seconds * share)
FROM parts JOIN totals ON minute = id GROUP BY 2, 3, 5
UNION ALL
SELECT :pet, quarter, model, CASE WHEN seconds IS NULL THEN 1 ELSE 2 END, name, sum(count)
FROM parts JOIN events ON minute = id WHERE NOT later AND NOT not_worn GROUP BY 2, 3, 4, 5
UNION ALL
SELECT :pet, quarter, model, 3, name, sum(seconds)
FROM parts JOIN events ON minute = id WHERE NOT later AND NOT not_worn AND seconds IS NOT NULL
GROUP BY 2, 3, 5;
