import { test } from "./support/fixtures";
import { looks, tour } from "./support/tour";

for (const { name, ...look } of looks) {
  test.describe(() => {
    test.use(look);
    test(name, ({ processes, newPage, tolerated }) =>
      tour({ processes, newPage, tolerated }, (page, screen) =>
        page.screenshot({ path: `results/screenshots/${name}/${screen}.png`, animations: "disabled" }),
      ),
    );
  });
}
