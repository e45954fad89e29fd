// Every feature through each interface that offers it, at the usual size and at ten times that.
import { type Bench, inTurns } from "../report.ts";
import { throughCli, throughLibrary, throughProtocol } from "./clients.ts";
import { withBrowser } from "./pages.ts";
import { throughAgent, throughMcp } from "./tools.ts";
import { type Tour, withWorld, type World } from "./world.ts";

export const features = ({ prose, size, report }: Bench) =>
  withWorld(prose, 10, (large) =>
    withWorld(prose, 1, async (usual) => {
      async function compare(name: string, tour: Tour): Promise<void> {
        const take = (world: World) => async () => {
          const times = new Map<string, number>();
          await tour(world, (feature, ms) => times.set(feature, ms));
          return times;
        };
        const tours = await inTurns(size(3, 1), take(large), take(usual));
        for (const feature of tours[0]![0]!.keys()) {
          const [samples, floor] = tours.map((each) => each.map((times) => times.get(feature)!));
          report({
            figure: `${name}: ${feature}, ms`,
            samples: samples!,
            floor: { name: "usual", samples: floor! },
            atMost: 11,
          });
        }
      }
      await compare("Protocol", throughProtocol);
      await compare("Library", throughLibrary);
      await compare("CLI", throughCli);
      await withBrowser((throughWeb) => compare("Web", throughWeb));
      await compare("Agent", throughAgent);
      await compare("MCP", throughMcp);
    }),
  );
