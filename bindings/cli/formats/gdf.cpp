// GDF recordings, read through libbiosig.
#include "formats/formats.hpp"
#include "formats/strings.hpp"

#include <biosig.h>
#include <filesystem>
#undef min
#undef max

namespace bss::cli {
namespace {

class GdfReader : public Reader {
  public:
    explicit GdfReader(const File &file) : header_(constructHDR(0, 0), destructHDR) {
        // libbiosig goes by the contents, and some of its other readers print or exit.
        if (file.read(0, 4) != "GDF ") {
            bad_data(file.name(), " is not a GDF file");
        }
        // An absolute path, since libbiosig takes some names for addresses on a network.
        sopen(std::filesystem::absolute(file.name()).c_str(), "r", header_.get());
        if (header_->AS.B4C_ERRNUM != 0 || header_->NRec <= 0 || header_->SPR == 0) {
            bad_data(file.name(), " is damaged or has no samples: ",
                     header_->AS.B4C_ERRMSG != nullptr ? header_->AS.B4C_ERRMSG : "no records");
        }
        header_->FLAG.OVERFLOWDETECTION = 0;
        header_->FLAG.ROW_BASED_CHANNELS = 1;
        for (CHANNEL_TYPE &channel : std::span(header_->CHANNEL, header_->NS)) {
            constexpr int first_floating_type = 16, last_floating_type = 18;
            const bool floating =
                channel.GDFTYP >= first_floating_type && channel.GDFTYP <= last_floating_type;
            channel.OnOff = 1;
            Column &column = columns.emplace_back();
            column.name = trimmed(channel.Label);
            column.unit = channel.PhysDimCode != 0 ? PhysDim3(channel.PhysDimCode) : "";
            column.rows = header_->NRec * channel.SPR;
            column.rate = header_->SampleRate * channel.SPR / header_->SPR;
            column.step = floating ? 0 : std::abs(channel.Cal);
            column.numeric = channel.SPR > 0;
            column.aside = column.numeric ? aside_by_name(column.name) : "annotations";
        }
    }

    void read(Index first, Index count, const Selection &selection, Block &block) override {
        const Index per_record = header_->CHANNEL[selection.front()].SPR;
        const Index record = first / per_record;
        const Index records = (first + count - 1) / per_record - record + 1;
        if (Index(sread(nullptr, record, records, header_.get())) != records) {
            bad_data(path, " is truncated or damaged after sample ", first);
        }
        // libbiosig repeats the samples of slower channels.
        const Index stride = header_->SPR / per_record * header_->NS;
        double *values = block.reshape<double>(count, std::ssize(selection), false);
        for (Index row = first % per_record; row < first % per_record + count; ++row) {
            for (const Index column : selection) {
                *values++ = header_->data.block[row * stride + column];
            }
        }
    }

  private:
    std::unique_ptr<HDRTYPE, void (*)(HDRTYPE *)> header_;
};

} // namespace

const Format gdf_format{.extensions = ".gdf",
                        .open = [](File file, const FileOptions &) -> std::unique_ptr<Reader> {
                            return std::make_unique<GdfReader>(file);
                        }};

} // namespace bss::cli
