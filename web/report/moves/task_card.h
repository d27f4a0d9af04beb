/* A task of the model, as a card. */
#pragma once

#include "board.h"

struct card task_card(const Model *model, TaskId id);
