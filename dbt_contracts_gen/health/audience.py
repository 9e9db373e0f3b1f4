"""Who reads each table, directly or through other models."""

from collections.abc import Sequence

from dbt_contracts_gen.health.incidents import Audience
from dbt_contracts_gen.health.tables import Table
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.graph import Graph, NodeKind


class Readership:
    """With no graph, only the consumers that name the table itself are known."""

    def __init__(self, consumers: Sequence[Consumer], graph: Graph | None) -> None:
        self.graph = graph
        self._declared = {consumer.name for consumer in consumers}
        self._by_model: dict[str, dict[str, Consumer]] = {}
        for consumer in consumers:
            for read in consumer.reads:
                self._by_model.setdefault(read.model, {})[consumer.name] = consumer

    def consumers_of(self, model: str, version: str | None, latest: str | None) -> list[Consumer]:
        named = self._by_model.get(model, {}).values()
        return [consumer for consumer in named if consumer.reads_of(model, version, latest)]

    def direct(self, table: Table) -> list[Consumer]:
        name = table.interface.name if table.is_model else table.key
        return self.consumers_of(name, table.interface.version, table.latest_version)

    def stands_for_a_consumer(self, consumer: str | None) -> bool:
        """Whether an exposure was generated from a consumer that we have anyway."""
        return consumer in self._declared

    def audience(self, table: Table) -> tuple[Audience, ...]:
        consumers, exposures = self.direct(table), []
        if self.graph and table.node in self.graph.nodes:
            for node in self.graph.descendants([table.node]):
                if node.kind is not NodeKind.EXPOSURE:
                    consumers += self.consumers_of(node.name, node.version, node.latest_version)
                elif not self.stands_for_a_consumer(node.consumer):
                    exposures.append(Audience(node.name, node.owner))
        declared = (Audience(found.name, found.team, found.contact) for found in consumers)
        return tuple(dict.fromkeys((*declared, *exposures)))
