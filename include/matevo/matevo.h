/* All of the public API. A plugin needs only the header of its kind. */
#ifndef MATEVO_MATEVO_H
#define MATEVO_MATEVO_H

#include <matevo/api.h>
#include <matevo/array.h>
#include <matevo/ask_tell.h>
#include <matevo/backend.h>
#include <matevo/batch.h>
#include <matevo/batch_plan.h>
#include <matevo/bench.h>
#include <matevo/cluster.h>
#include <matevo/config.h>
#include <matevo/criterion.h>
#include <matevo/dense.h>
#include <matevo/device.h>
#include <matevo/hardware.h>
#include <matevo/hasher.h>
#include <matevo/host.h>
#include <matevo/import.h>
#include <matevo/job.h>
#include <matevo/layers.h>
#include <matevo/loop.h>
#include <matevo/model.h>
#include <matevo/optimizer.h>
#include <matevo/option.h>
#include <matevo/partition.h>
#include <matevo/plugin.h>
#include <matevo/random.h>
#include <matevo/report.h>
#include <matevo/runtime.h>
#include <matevo/state.h>
#include <matevo/status.h>
#include <matevo/team.h>
#include <matevo/training.h>
#include <matevo/transport.h>
#include <matevo/value.h>
#include <matevo/view.h>

#endif
