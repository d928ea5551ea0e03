import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./support/fixtures";
import { looks, tour } from "./support/tour";

for (const { name, ...look } of looks.filter(({ name }) => ["desktop-light", "phone-dark"].includes(name))) {
  test.describe(() => {
    test.use(look);
    test(`no screen has a serious axe finding or scrolls sideways: ${name}`, async ({
      processes,
      newPage,
      tolerated,
    }) => {
      test.slow();
      const findings: string[] = [];
      await tour({ processes, newPage, tolerated }, async (page, screen) => {
        const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ preload: false }).analyze();
        for (const { id, nodes } of violations.filter(({ impact }) => impact === "serious" || impact === "critical")) {
          findings.push(...nodes.map(({ html, failureSummary }) => `${screen}: ${id}: ${html}: ${failureSummary}`));
        }
        if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
          findings.push(`${screen} scrolls sideways`);
      });
      expect(findings).toEqual([]);
    });
  });
}
