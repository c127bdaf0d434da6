#pragma once

#include "CoreMinimal.h"
#include "Engine/DataAsset.h"
#include "Misc/Base64.h"
#include "KilnPartsData.generated.h"

class FKilnPartShapes;

/** An export's parts, in an asset that a packaged game has. import_effect.py makes it. */
UCLASS(BlueprintType)
class UKilnPartsData : public UDataAsset
{
	GENERATED_BODY()

public:
	UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Kiln")
	TArray<FString> Names;

	/** The byte of each texel of the health table, which is this wide. */
	UPROPERTY(EditAnywhere, Category = "Kiln", AdvancedDisplay)
	TArray<int32> Levels;

	UPROPERTY(EditAnywhere, Category = "Kiln", AdvancedDisplay)
	int32 Width = 1;

	/** Arrays of 32-bit numbers, in base64. */
	UPROPERTY(EditAnywhere, Category = "Kiln", AdvancedDisplay)
	TMap<FString, FString> Arrays;

	/** The shapes that all components with these parts share, while there are any. */
	TWeakPtr<FKilnPartShapes> Shapes;

	template <class T>
	TArray<T> Decoded(const TCHAR* Name) const
	{
		TArray<uint8> Bytes;
		FBase64::Decode(Arrays.FindRef(Name), Bytes);
		TArray<T> Values;
		Values.SetNumUninitialized(Bytes.Num() / sizeof(T));
		FMemory::Memcpy(Values.GetData(), Bytes.GetData(), Values.Num() * sizeof(T));
		return Values;
	}
};
