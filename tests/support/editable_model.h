#pragma once

#include "engine/model/parameters.h"

namespace fathom {

// Holds a copy of a model whose parameters a test may change, even while a stream uses it.
class EditableModel : public Model {
 public:
  explicit EditableModel(const Model& model)
      : Model(model), own_(std::make_shared<ModelParameters>(*model.parameters)) {
    parameters = own_;
  }

  ModelParameters* operator->() const { return own_.get(); }

 private:
  std::shared_ptr<ModelParameters> own_;
};

}  // namespace fathom
