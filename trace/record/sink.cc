#include "trace/record/sink.h"

#include "trace/native/decoder.h"

#include <optional>
#include <utility>

namespace tacit::trace {

using namespace base;

namespace {

/// What the sinks of one command share.
struct Decoding {
  MakeConsumer make_consumer;
  KeptCalls left_open; ///< by the runs that are closed
};

class DecodingSink : public RecordSink {
public:
  DecodingSink(std::shared_ptr<Decoding> shared, const Run& run)
      : shared_(std::move(shared)), consumer_(shared_->make_consumer()) {
    decoder_.emplace(*consumer_, expansion_).set_sampling(run.sampling);
  }

  void add(uint32_t thread, std::string_view records) override {
    require_consumer();
    decoder_->decode({thread, records});
  }

  void finish(const Run& run) override {
    require_consumer();
    decoder_->finish(run);
    consumer_.reset();
  }

  void close() override {
    shared_->left_open.add_all(decoder_->take_open_calls());
    decoder_.reset();
  }

  std::string entry_of(abi::Call call) override {
    if (decoder_) {
      return decoder_->entry_of(call);
    }
    const KeptCall* kept = shared_->left_open.find(call);
    return kept == nullptr ? "" : carry(*kept);
  }

private:
  void require_consumer() {
    if (consumer_ == nullptr) {
      consumer_ = shared_->make_consumer();
      decoder_->continue_with(*consumer_);
    }
  }

  std::shared_ptr<Decoding> shared_;
  std::unique_ptr<RunConsumer> consumer_;
  Expansion expansion_ = Expansion::unlimited();
  std::optional<Decoder> decoder_;
};

} // namespace

MakeSink decode_to(const MakeConsumer& make_consumer) {
  return [shared = std::make_shared<Decoding>(Decoding{make_consumer})](const Run& run) {
    return std::make_unique<DecodingSink>(shared, run);
  };
}

} // namespace tacit::trace
