"""The analyses of light curves, in which each object stands alone."""

from functools import partial

from explorer.analyses.period import FALSE_ALARM, Period, Survey
from explorer.analyses.variability import Variability
from explorer.progress import silent
from explorer.workbench.spread.curves import Nested, Regrouped
from explorer.workbench.spread.plans import Output, Plan, Setting
from explorer.workbench.spread.source import Partition


def periods(analysis: Period, where: Setting) -> Plan:
    return Plan([partial(_periods, analysis, each) for each in where.partitions], [FALSE_ALARM])


def _periods(analysis: Period, partition: Regrouped | Nested) -> Output:
    data = partition()
    survey = Survey(data, analysis.search_settings())
    for row in range(len(data)):  # on one core: the cluster has given the others work too
        survey.measure(row, silent)
    columns = survey.columns(banded=partition.style.has_bands)
    found = {str(name): values.to_numpy() for name, values in columns.items()}
    return Output(data, found, survey.units(), survey.counts(), survey.refusal)


def variability(analysis: Variability, where: Setting) -> Plan:
    return Plan([partial(_variability, analysis, each) for each in where.partitions])


def _variability(analysis: Variability, partition: Partition) -> Output:
    result = analysis.run(data := partition())
    columns = {str(name): values.to_numpy() for name, values in result.columns.items()}
    return Output(data, columns, result.units)
